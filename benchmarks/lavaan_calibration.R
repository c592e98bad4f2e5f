# Ordinal confirmatory factor analysis with standard errors. Prints its seconds of CPU and of wall clock.
# Usage: Rscript lavaan_calibration.R BANK RATINGS
suppressMessages(library(lavaan))
arguments <- commandArgs(TRUE)
bank <- read.csv(arguments[1])
ratings <- read.csv(arguments[2])[bank$item]
syntax <- paste(make.names(bank$trait), "=~", bank$item, collapse = "\n")
# fcweb computes no test of overall fit, so lavaan is spared its own.
seconds <- system.time(suppressWarnings(
  cfa(syntax, ratings, ordered = TRUE, std.lv = TRUE, estimator = "WLSMV", test = "none", baseline = FALSE)
))
cat(seconds[["user.self"]] + seconds[["sys.self"]], seconds[["elapsed"]], "\n")
