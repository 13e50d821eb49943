"""The names in pymfe 0.4.4's output. They are listed here because importing pymfe takes seconds."""

from functools import cache

from metafeatures.summaries import SUMMARIES

# For each group, the measures that are one number, and those that are summarised.
_LISTED = {
    "general": (
        "attr_to_inst cat_to_num inst_to_attr nr_attr nr_bin nr_cat nr_class nr_inst nr_num num_to_cat",
        "freq_class",
    ),
    "statistical": (
        "gravity lh_trace nr_cor_attr nr_disc nr_norm nr_outliers p_trace roy_root sd_ratio w_lambda",
        "can_cor cor cov eigenvalues g_mean h_mean iq_range kurtosis mad max mean median min range sd skewness "
        "sparsity t_mean var",
    ),
    "information": ("class_ent eq_num_attr ns_ratio", "attr_conc attr_ent class_conc joint_ent mut_inf"),
    "tree": (
        "leaves nodes nodes_per_attr nodes_per_inst",
        "leaves_branch leaves_corrob leaves_homo leaves_per_class nodes_per_level nodes_repeated tree_depth "
        "tree_imbalance tree_shape var_importance",
    ),
    "landmarking": ("", "best_node elite_nn linear_discr naive_bayes one_nn random_node worst_node"),
    "clustering": ("ch int nre pb sc sil vdb vdu", ""),
    "complexity": ("c1 c2 cls_coef density lsc n1 t1 t2 t3 t4", "f1 f1v f2 f3 f4 hubs l1 l2 l3 n2 n3 n4"),
    "concept": ("", "cohesiveness conceptvar impconceptvar wg_dist"),
    "itemset": ("", "one_itemset two_itemset"),
}
_DEFAULT_GROUPS = ("general", "statistical", "information", "tree", "landmarking")

TABLES = NOMINAL_TABLE, NUMERIC_TABLE, OTHER_NAMES = "pymfe", "pymfe-numeric", "pymfe-others"
KINDS = ("nr_cat", "nr_num", "cat_to_num", "num_to_cat")
"""These count the nominal columns under either convention."""
GROUP_OF = {measure: group for group, lists in _LISTED.items() for measure in " ".join(lists).split()}
SUMMARISED = frozenset(measure for _, summarised in _LISTED.values() for measure in summarised.split())


def _names_of(measure: str, summaries: tuple[str, ...]) -> list[str]:
    return [f"{measure}.{summary}" for summary in summaries] if measure in SUMMARISED else [measure]


@cache
def pymfe_names() -> dict[str, str]:
    """Every name that pymfe can give a value for, with its group."""
    names = {name: group for measure, group in GROUP_OF.items() for name in _names_of(measure, SUMMARIES)}
    return names | {f"{name}.relative": "relative" for name, group in names.items() if group == "landmarking"}


@cache
def default_names() -> tuple[str, ...]:
    """What a default ``MFE()`` returns, in its order."""
    measures = (measure for measure, group in GROUP_OF.items() if group in _DEFAULT_GROUPS)
    return tuple(sorted(name for measure in measures for name in _names_of(measure, ("mean", "sd"))))


def table_of(name: str, *, nominal: bool) -> str:
    """The bundled table that has a name's sigmas, under pymfe's default convention or with every column numeric."""
    return OTHER_NAMES if name not in default_names() else NOMINAL_TABLE if nominal else NUMERIC_TABLE
