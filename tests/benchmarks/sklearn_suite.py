"""Run scikit-learn's own test_neighbors.py with our classifier and regressor in place of its two.

Run `python tests/benchmarks/sklearn_suite.py`. It counts only the cases that make one of them, and
lists those that fail. man/python.md gives the reasons.
"""

import sys
import tempfile
from collections import Counter
from functools import wraps

import pytest
import sklearn.neighbors

from knncli import KNNClassifier, KNNRegressor


class StandIns:
    def __init__(self):
        self.made_one = False
        self.passed = 0
        self.failed = []
        for name, ours in (("Classifier", KNNClassifier), ("Regressor", KNNRegressor)):
            ours.fit = self.noticed(ours.fit)
            setattr(sklearn.neighbors, f"KNeighbors{name}", ours)

    def noticed(self, fit):
        @wraps(fit)
        def noticing(*arguments, **keywords):
            self.made_one = True
            return fit(*arguments, **keywords)

        return noticing

    def pytest_runtest_setup(self):
        self.made_one = False

    def pytest_runtest_logreport(self, report):
        if report.when != "call" or report.skipped:
            return
        if report.failed:
            reason = report.longrepr.reprcrash.message.splitlines()[0]
            self.failed.append((report.head_line.partition("[")[0], reason[:150]))
        elif self.made_one:
            self.passed += 1


if __name__ == "__main__":
    stand_ins = StandIns()
    with tempfile.TemporaryDirectory() as folder:
        options = ["-qq", "--no-summary", "-p", "no:cacheprovider", "--rootdir", folder]
        suite = ["-c", "", "--pyargs", "sklearn.neighbors.tests.test_neighbors"]
        pytest.main([*options, *suite, *sys.argv[1:]], plugins=[stand_ins])
    for (name, reason), count in Counter(stand_ins.failed).items():
        print(f"{count:3} {name}: {reason}")
    total = stand_ins.passed + len(stand_ins.failed)
    print(f"{stand_ins.passed} of {total} cases pass, {stand_ins.passed / total:.0%}")
