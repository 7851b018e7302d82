* Split the data, choose k on the training rows alone, and score the rest.
sysuse default, clear
set seed 12345
generate byte test = runiform() < .25
discrim knn std(balance income) if !test, group(default) k(1(2)25) priors(proportional) notable
estat classtable if test
predict predicted if test
count if test & predicted != default
display "k = " e(k_nn) ", with " r(N) " errors on the test rows"
