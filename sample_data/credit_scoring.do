* Does kNN or logit better tell bad loans from good, among later applications?
* The applications are real. Their batches and dates are made up, to show the steps.
import delimited credit.csv, clear
generate batch = ceil(id / 500)
merge m:1 batch using credit_batches.csv, assert(match) nogenerate

generate day = date(arrived, "DMY")
format day %td
generate byte later = day >= td(01jul2024)

generate byte bad = status == "bad"
generate byte has_record = records == "yes"
local predictors seniority age expenses income assets debt amount price has_record
mark complete
markout complete `predictors'

* Both models learn from the first half of the year, where k is chosen too.
discrim knn std(`predictors') if complete & !later, group(bad) k(5(10)45) priors(proportional) notable
estimates store knn
logit bad `predictors' if complete & !later
estimates store logit

estimates compare knn logit if complete & later
export results using credit_comparison.csv, replace
