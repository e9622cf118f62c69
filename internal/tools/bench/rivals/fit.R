# Fits three laws to a log's gaps with fitdistrplus, in the usual way: exact, and without zeros.
suppressMessages(library(fitdistrplus))
jobs <- read.table(commandArgs(trailingOnly = TRUE)[1], comment.char = ";")
gaps <- diff(sort(jobs$V2[jobs$V2 >= 0]))
for (law in c("weibull", "lnorm", "exp")) {
  print(fitdist(gaps[gaps > 0], law)$estimate)
}
