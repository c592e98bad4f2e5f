// The yardstick for the Stan engine: graded pairs as one would first write them, one answer at a time.
data {
  int<lower=1> people;
  int<lower=1> traits;
  int<lower=1> statements;
  int<lower=1> pairs;
  int<lower=2> categories;
  array[statements] int<lower=1, upper=traits> trait;
  vector[statements] keying;
  array[pairs] int<lower=1, upper=statements> first;
  array[pairs] int<lower=1, upper=statements> second;
  int<lower=1> answers;
  array[answers] int<lower=1, upper=people> person;
  array[answers] int<lower=1, upper=pairs> pair;
  array[answers] int<lower=1, upper=categories> answer;
}
parameters {
  vector[statements] slope;  // the loading over the pair's error SD
  array[pairs] ordered[categories - 1] thresholds;
  cholesky_factor_corr[traits] factor;
  matrix[traits, people] z;
}
model {
  matrix[traits, people] theta = factor * z;
  slope ~ normal(0.4 * keying, 1);
  for (b in 1 : pairs) {
    thresholds[b] ~ normal(0, 3);
  }
  factor ~ lkj_corr_cholesky(2);
  to_vector(z) ~ std_normal();
  for (n in 1 : answers) {
    int i = first[pair[n]];
    int j = second[pair[n]];
    answer[n] ~ ordered_probit(slope[j] * theta[trait[j], person[n]] - slope[i] * theta[trait[i], person[n]],
                               thresholds[pair[n]]);
  }
}
generated quantities {
  matrix[traits, traits] correlations = multiply_lower_tri_self_transpose(factor);
  vector[statements] loadings;
  for (b in 1 : pairs) {
    array[2] int both = {first[b], second[b]};
    loadings[both] = slope[both] * sqrt(2 / (1 + dot_self(slope[both])));
  }
}
