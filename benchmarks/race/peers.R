# The peers in R. A function sets up, and returns the work to be timed.
# Rscript peers.R WORKLOAD FOLDER

arguments <- commandArgs(trailingOnly = TRUE)
shapes <- jsonlite::fromJSON(file.path(arguments[2], "shapes.json"))
read <- function(name) {
  values <- readBin(file.path(arguments[2], name), "double", prod(shapes[[name]]))
  if (length(shapes[[name]]) > 1) array(values, shapes[[name]]) else values
}
x <- read("x")
y <- read("y")

# For LASSO, then the elastic net: the coefficients at lambda.min.
select <- function(x, y, folds) {
  sapply(c(1, 0.5), function(alpha) {
    fit <- glmnet::cv.glmnet(x, y, family = "binomial", alpha = alpha, type.measure = "class", foldid = folds)
    coef(fit, s = "lambda.min")[-1]
  })
}

test_auc <- function(x, y, train) {
  fit <- suppressWarnings(glm(y ~ ., binomial, data.frame(x, y)[train, ]))
  ranks <- rank(predict(fit, data.frame(x)[!train, , drop = FALSE]))
  cases <- y[!train] == 1
  (mean(ranks[cases]) - (sum(cases) + 1) / 2) / sum(!cases)
}

stability <- function() {
  loadNamespace("glmnet")
  rows <- read("rows") + 1
  folds <- read("folds") + 1
  function() {
    chosen <- lapply(seq_len(nrow(rows)), function(i) select(x[rows[i, ], ], y[rows[i, ]], folds[i, ]) != 0)
    c(Reduce(`+`, chosen)) / nrow(rows)
  }
}

nested <- function() {
  loadNamespace("glmnet")
  training <- read("training") == 1
  function() {
    set.seed(1)
    mean(apply(training, 1, function(train) {
      z <- x[, colMeans(is.na(x[train, ])) <= 0.7]
      z <- apply(z, 2, function(column) replace(column, is.na(column), min(column[train], na.rm = TRUE)))
      spread <- apply(z[train, ], 2, sd)
      z <- scale(z, colMeans(z[train, ]), spread)[, spread > 0]
      weights <- do.call(cbind, replicate(read("subsamples"), simplify = FALSE, {
        rows <- unlist(lapply(split(which(train), y[train]), function(i) sample(i, ceiling(0.75 * length(i)))))
        suppressWarnings(select(z[rows, ], y[rows], sample(rep_len(1:10, length(rows)))))
      }))
      test_auc(z[, order(-rowSums(weights != 0), -rowSums(abs(weights)))[1:3]], y, train)
    }))
  }
}

resplits <- function() {
  training <- read("training") == 1
  permuted <- read("permuted")
  function() {
    rowMeans(sapply(seq_len(nrow(training)), function(i) {
      c(test_auc(x, y, training[i, ]), test_auc(x, permuted[i, ], training[i, ]))
    }))
  }
}

delong <- function() {
  loadNamespace("pROC")
  function() {
    curves <- lapply(1:2, function(j) pROC::roc(y, x[, j], levels = 0:1, direction = "<"))
    test <- pROC::roc.test(curves[[1]], curves[[2]], method = "delong", paired = TRUE)
    c(test$estimate, test$p.value)
  }
}

# The same rule as in timing.py.
work <- get(arguments[1])()
seconds <- c()
while (length(seconds) < 9 && sum(seconds) < 5) {
  seconds <- c(seconds, system.time(answer <- work())[["elapsed"]])
}
cat(jsonlite::toJSON(list(seconds = jsonlite::unbox(median(seconds)), answer = unname(answer)), digits = NA))
