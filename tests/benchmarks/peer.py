"""The shortest good script for each peer: python peer.py LIBRARY FILE [name=value ...]

The file has the group in y and predictors in x1, x2 and so on. The last line printed is the table.
"""

import sys

import numpy as np
import pandas as pd

library, path, *pairs = sys.argv[1:]
settings = dict(pair.split("=") for pair in pairs)
k, metric, job = int(settings.get("k", 5)), settings.get("metric", "euclidean"), settings.get("job")
frame = pd.read_csv(path)
x, y = frame.filter(regex="^x").to_numpy(settings.get("dtype", float)), frame.y.to_numpy()
scored = slice(int(settings.get("train", 0)), None)
if "std" in settings:
    x = (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)

if library == "scipy":
    from scipy.spatial import cKDTree

    rows = cKDTree(x).query(x, k, p={"euclidean": 2, "manhattan": 1}[metric], workers=-1)[1]
elif library == "faiss":
    import faiss

    x = np.ascontiguousarray(x, dtype=np.float32)
    kind = {"euclidean": faiss.METRIC_L2, "manhattan": faiss.METRIC_L1}[metric]
    known = x[: int(settings.get("train", len(x)))]
    rows = faiss.knn(x[scored], known, k, metric=kind)[1]

if library != "sklearn":
    classes = np.array([(y[rows] == group).sum(axis=1) for group in range(y.max() + 1)]).argmax(0)
else:
    from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

    if job == "mahalanobis":  # whitening once is far faster than its own metric of that name
        residuals = x - frame.groupby("y").transform("mean").filter(regex="^x").to_numpy()
        x = x @ np.linalg.cholesky(np.linalg.inv(np.cov(residuals.T)))
    x = x.astype(bool) if metric in ("jaccard", "dice", "yule") else x
    kind = KNeighborsRegressor if job == "regress" else KNeighborsClassifier
    model = kind(k, metric=metric, p=float(settings.get("p", 2)), n_jobs=-1)
    if job == "grid":
        from sklearn.model_selection import GridSearchCV

        model = GridSearchCV(kind(), {"n_neighbors": range(1, 51)}, cv=10, n_jobs=-1)
    model.fit(x[: int(settings.get("train", len(x)))], y[: int(settings.get("train", len(x)))])
    if job == "regress":
        sys.exit(print(np.abs(model.predict(None) - y).mean()))
    if job == "export":
        sys.exit(frame.assign(c=model.predict(x)).to_csv("peer.csv", index=False))
    classes = model.predict(None if job in ("loo", "mahalanobis") else x[scored])
y = y[scored]
groups = max(y.max(), classes.max()) + 1
print(*np.bincount(y * groups + classes, minlength=groups**2))
