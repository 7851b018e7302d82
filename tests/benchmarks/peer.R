# Rscript peer.R FILE [std=1]: R's class::knn, with the table on the last line.
arguments <- commandArgs(TRUE)
frame <- read.csv(arguments[1])
x <- frame[startsWith(names(frame), "x")]
if ("std=1" %in% arguments) x <- scale(x)
cat(t(table(frame$y, class::knn(x, x, frame$y, k = 5))), "\n")
