"""The names of features. Nothing heavy is imported here."""

_CORE_BY_GROUP = {
    "general": "nr_inst nr_attr nr_bin",
    "statistical": "cor.mean cor.sd skewness.mean kurtosis.mean",
    "information": "class_ent attr_ent.mean mut_inf.mean mut_inf.max eq_num_attr ns_ratio",
    "tree": """
        leaves nodes_per_inst leaves_branch.mean leaves_branch.sd leaves_branch.min leaves_branch.max
        nodes_per_level.mean nodes_per_level.sd nodes_per_level.max
        nodes_repeated.mean nodes_repeated.sd nodes_repeated.min nodes_repeated.max
        leaves_per_class.sd leaves_corrob.max var_importance.max
    """,
}

CORE = {name: group for group, names in _CORE_BY_GROUP.items() for name in names.split()}
"""The group of each feature of the `core` set, in the set's order."""

LANDMARKERS = ("auroc_linear", "auroc_radial", "auroc_bayes", "auroc_tree", "auroc_neighbours")
"""What the `behaviour` set adds to `core`."""
