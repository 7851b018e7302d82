* Two clean clusters, with more and more points of random place and group:
* the leave-one-out error and the share of outliers rise together.
noisily display "noise   LOO error   outliers   prototypes"
foreach noise of numlist 0 20 40 80 160 {
    quietly {
        clear
        set seed 1
        set obs `=200 + `noise''
        generate group = cond(_n <= 200, _n > 100, runiform() < .5)
        generate x = cond(_n <= 200, rnormal(6 * group, 1), runiform(-3, 9))
        generate y = cond(_n <= 200, rnormal(6 * group, 1), runiform(-3, 9))
        discrim knn x y, group(group) k(3) priors(proportional) notable
        estat errorrate, looclass
        local error = r(error_rate)
        estat condense, generate(role)
    }
    noisily display %5.0f `noise' %12.3f `error' %11.3f r(N_outlier) / r(N) %13.0f r(N_prototype)
}
