from dataclasses import replace

from yeonri.model import Decoding
from yeonri.training.dev import sweep
from yeonri.training.settings import Export


class Peaked:
    """Its UAS is best at the step 0.25, but UAS and LAS together at 1. The paper's rule is best at 0.005."""

    def figures(self, decoder, decoding=None):
        if decoder == "dual":
            uas, las = {0.25: (91, 85), 1: (90.5, 88), 2: (89, 88.5)}[decoding.step]
        else:
            uas = las = 90 - abs(decoding.paper_step - 0.005) if decoding else 99
        return {"uas": uas, "las": las}


def test_the_sweep_picks_each_rules_best_step_and_changes_nothing_else():
    start = Decoding(beam=3)
    chosen, rows = sweep(Peaked(), start, Export(steps=[0.25, 1, 2], paper_steps=[0.001, 0.005, 0.01]))
    assert chosen == replace(start, step=1, paper_step=0.005)
    assert rows["dual, step 2"] == {"uas": 89, "las": 88.5} and len(rows) == 8
    assert sweep(Peaked(), start, Export(steps=[2, 0.25]))[0] == replace(start, step=2)
