* The Default credit example: does a customer default, given balance and income?
* Stata 15 prints 9,617 / 50 / 205 / 128 for these lines.
import delimited "Default.csv", clear
generate default_num = 0 if default == "No"
replace default_num = 1 if default == "Yes"
egen ba_std = std(balance)
egen in_std = std(income)
discrim knn ba_std in_std, group(default_num) k(5) priors(proportional) ties(random)
