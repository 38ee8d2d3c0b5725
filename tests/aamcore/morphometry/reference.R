# Writes reference.json with Dryden's `shapes` package: Rscript reference.R > reference.json
options(rgl.useNULL = TRUE)
suppressMessages(library(shapes))
kite <- matrix(c(-40, 0, 40, 0, 0, 20, 30, -10, 15, -18, 0, -20, -15, -18, -30, -10), 8, byrow = TRUE)
specimens <- lapply(0:7, function(n) {
  p <- kite %*% diag(c(1, 1 + 0.3 * n %% 2)) + matrix(1.5 * sin(0:15 * (n + 1.7) + n), 8, byrow = TRUE)
  z <- complex(real = p[, 1], imaginary = p[, 2]) * (0.8 + 0.05 * n) * exp(0.1i * n) + 70 + 60i
  cbind(Re(z), Im(z))
})

# Partial Procrustes tangent coordinates, which are what geomorph's gpagen projects to.
unit <- simplify2array(lapply(specimens, function(p) scale(p, scale = FALSE) / centroid.size(p)))
gpa <- procGPA(unit, scale = FALSE, tangentcoords = "partial", tol1 = 1e-12, tol2 = 1e-12)
pole <- as.vector(gpa$mshape) / sqrt(sum(gpa$mshape^2))
coordinates <- lapply(1:8, function(n) {
  p <- as.vector(gpa$rotated[, , n])
  matrix(p + (1 - sum(p * pole)) * pole, 8)
})

# Bookstein (1997), equation 8: points 5 to 7 slide along the chords of their neighbours.
energy <- kronecker(diag(2), bendingenergy(specimens[[1]])$gamma11)
slid <- lapply(specimens[2:4], function(p) {
  U <- sapply(5:7, function(at) as.vector(outer(1:8 == at, p[at + 1, ] - p[at - 1, ])))
  p - matrix(U %*% solve(t(U) %*% energy %*% U, t(U) %*% energy %*% as.vector(p - specimens[[1]])), 8)
})

listed <- function(items) paste0("[", paste(items, collapse = ", "), "]")
nested <- function(shapes) listed(sapply(shapes, function(p) listed(apply(signif(p, 9), 1, listed))))
cat('{"sizes":', listed(sapply(specimens, centroid.size)), ',\n"variances":', listed(signif(gpa$pcasd[1:5]^2, 9)),
    ',\n"coordinates":', nested(coordinates), ',\n"slid":', nested(slid), "}\n")
