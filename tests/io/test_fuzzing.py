"""Whatever is done to a file, it loads as a valid dataset or is refused.

NDSE_FUZZ_CASES sets the number of tries for each kind of file.
"""

import os
import random

import numpy as np
import pytest

from ndse.core.errors import InputError

SEEDS = {
    "csv": 'Title\n,x,y,town,class\n0,1.5,2,"a, b",p\n1,2.5,?,c,q\n2,-1e3,4,c,p\n3,7,5,d,q\n',
    "semicolons": "x;y;kind\n1,5;1.200;a\n2,5 ;7;b\n(3,5);8;a\n",
    "spaces": "1 2.5 a\n2 3.5 b\n3 1% a\n4 2 b\n",
    "arff": "% c\n@relation r\n@attribute 'a b' real [0,1]\n@attribute n {x,'y\\'z'}\n@attribute s string\n"
    "@attribute c {0,1}\n@data\n1,x,u,0 % c\n{0 2, 1 'y\\'z', 3 1}\n? x \"v\" 1\n",
    "keel": "@relation r\n@attribute a integer[0,9]\n@attribute c{p,q}\n@inputs a\n@outputs c\n@data\n1,p\n2,q\n",
}
PIECES = [*",;\t |\n\r\"'\\%{}?@#.-+e019é\0²٣$()"]
PIECES += ["inf", "nan", "1e999", "1e308", "\\u00e9", "\\ud800", "\n\n", "None"]


def mutated(text, rng):
    content = text.encode()
    for _ in range(rng.randint(1, 5)):
        start = rng.randrange(len(content) + 1)
        end = start + rng.choice([0, 0, 1, 1, 2, 8, 40])
        piece = rng.choice([b"", rng.choice(PIECES).encode(), rng.choice(PIECES).encode(), rng.randbytes(1)])
        content = content[:start] + (content[start:end] * 2 if rng.random() < 0.1 else piece) + content[end:]
    return content


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", SEEDS)
def test_no_file_ends_in_a_traceback(load, kind):
    rng, outcomes = random.Random(0), set()
    for _ in range(int(os.environ.get("NDSE_FUZZ_CASES", 120))):
        content = mutated(SEEDS[kind], rng)
        try:
            dataset = load(content)
        except InputError as refusal:
            assert "table.csv" in str(refusal), content
            outcomes.add("refused")
        else:
            assert np.isfinite(dataset.X).all(), content
            assert len(dataset.class_counts) > 1, content
            outcomes.add("loaded")
    assert outcomes == {"loaded", "refused"}
