* Fit every CSV file in a folder: knncli run each_file.do [folder]
args folder
if "`folder'" == "" local folder regions
local files : dir "`folder'" files "*.csv"
foreach file of local files {
    quietly import delimited "`folder'/`file'", clear
    quietly discrim knn std(x*), group(y) k(5) notable
    quietly estat errorrate, looclass
    noisily display "`file'" _col(14) %6.4f r(error_rate)
}
