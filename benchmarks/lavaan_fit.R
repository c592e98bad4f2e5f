# Fit a form with lavaan and score everyone. Prints the seconds that this took.
# Usage: Rscript lavaan_fit.R FORM RESPONSES graded|ranks SCORES_OUT
suppressMessages(library(lavaan))
arguments <- commandArgs(TRUE)
form <- read.csv(arguments[1])
responses <- read.csv(arguments[2])
blocks <- split(form, factor(form$block, unique(form$block)))
traits <- unique(form$trait)

# A pair is one ordinal indicator of its two traits.
graded_model <- function() {
  sign <- ifelse(form$position == 1, -1, 1) * form$keying
  list(
    syntax = sprintf("%s =~ start(%.1f) * %s", form$trait, 0.4 * sign, form$block),
    data = responses[names(blocks)], estimator = "DWLS", parameterization = "delta"
  )
}

# A triplet is its three comparisons, which share loadings and errors (Brown & Maydeu-Olivares, 2011).
# Labels: l is a loading and p a uniqueness; n and q are their negatives.
triplet_model <- function() {
  syntax <- character()
  data <- list()
  first <- c(1, 1, 2)
  second <- c(2, 3, 3)
  for (block in blocks) {
    item <- block$item
    names <- paste0(item[first], item[second])
    data[names] <- lapply(1:3, function(k) as.integer(responses[[item[first[k]]]] < responses[[item[second[k]]]]))
    free <- function(left, operator, start, label, right) {
      sprintf("%s %s start(%.1f) * %s + %s * %4$s", left, operator, start, right, label)
    }
    errors <- paste0(c("p", "-q", "p"), item)
    syntax <- c(
      syntax,
      free(block$trait[first], "=~", 0.7 * block$keying[first], paste0("l", item[first]), names),
      free(block$trait[second], "=~", -0.7 * block$keying[second], paste0("n", item[second]), names),
      free(names, "~~", 2, paste0("v", names), names),
      free(names[first], "~~", c(1, -1, 1), paste0(c("p", "q", "p"), item), names[second]),
      sub("+ -", "- ", sprintf("v%s == %s + %s", names, errors[first], errors[second]), fixed = TRUE),
      sprintf("n%s == -l%1$s", item[2]),
      sprintf("p%s == 1", item[1])
    )
  }
  list(syntax = syntax, data = as.data.frame(data), estimator = "ULSMV", parameterization = "theta")
}

model <- if (arguments[3] == "graded") graded_model() else triplet_model()
seconds <- system.time(suppressWarnings({
  fitted <- cfa(
    paste(model$syntax, collapse = "\n"), model$data, ordered = TRUE, std.lv = TRUE,
    estimator = model$estimator, parameterization = model$parameterization
  )
  scores <- lavPredict(fitted)
}))
write.csv(scores[, traits], arguments[4], row.names = FALSE)
cat(seconds[["elapsed"]])
