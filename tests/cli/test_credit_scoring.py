"""The credit-scoring do-file, against the same study done in pandas and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from helpers import SAMPLES, cli

PREDICTORS = "seniority age expenses income assets debt amount price has_record"


def test_the_exported_table():
    run = cli("do", SAMPLES / "credit_scoring.do")
    assert run.returncode == 0, run.stderr
    assert "the model uses k = 15" in run.stdout
    table = pd.read_csv("credit_comparison.csv", skiprows=1, index_col=0)

    names = PREDICTORS.split()
    credit = pd.read_csv(SAMPLES / "credit.csv")
    credit = credit.assign(batch=(credit.id - 1) // 500 + 1, has_record=credit.records == "yes")
    credit = credit.merge(pd.read_csv(SAMPLES / "credit_batches.csv")).dropna(subset=names)
    later = pd.to_datetime(credit.arrived, format="%d %b %Y") >= "2024-07-01"
    bad = credit.status == "bad"
    peers = {"knn": KNeighborsClassifier(15), "logit": LogisticRegression(C=np.inf, tol=1e-10)}
    for name, peer in peers.items():
        model = make_pipeline(StandardScaler(), peer).fit(credit.loc[~later, names], bad[~later])
        risk = model.predict_proba(credit.loc[later, names])[:, 1]
        expected = {
            "Observations": later.sum(),
            "Accuracy": ((risk > 0.5) == bad[later]).mean(),
            "AUC": roc_auc_score(bad[later], risk),
        }
        found = table.loc[list(expected), name].astype(float).to_dict()
        assert found == pytest.approx(expected, abs=1e-4), name
