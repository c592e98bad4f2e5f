// The model of thurstonian/model.py with the priors of thurstonian/priors.py.
//
// The sampler moves in coordinates in which the posterior is close to independent normals. The fast fit
// supplies that change of variables (see whitening.py) and its Jacobian is included, so a poor fast fit slows
// the chains but does not bias them.
//
// Work is done on whole vectors, and only with functions that `stanc --O1` keeps in struct-of-arrays form. A
// single exception, such as append_row, spreads to most variables: `stanc --debug-mem-patterns` shows it.
data {
  // The form. A slot is a statement's place in a block, and a column compares two slots.
  int<lower=1> people, traits, statements, slots, columns;
  array[slots] int slot_statement;
  array[slots] int slot_block;
  array[columns] int first, second;
  matrix[slots, traits] slot_traits;  // indicators

  // `free` is the model's unconstrained vector, followed by the coefficients of the loadings' prior.
  int<lower=1> length, coefficients, thresholds, terms;
  int<lower=0> pair_thresholds, normals;
  array[statements] int log_sd_at;
  vector[statements] has_sd;
  vector[length] is_gap;
  // Thresholds are sums of middles, gaps and intercepts: a sparse matrix in compressed rows.
  vector[terms] term_sign;
  array[terms] int term_at;
  array[thresholds + 1] int term_start;
  array[thresholds] int threshold_column;

  // The priors.
  matrix[statements, coefficients] guides;
  real loading_degrees, log_spread_mean, log_spread_sd, threshold_sd, wishart_degrees, general_power;
  real bank_people;
  array[pair_thresholds] int pair_threshold_at;
  array[normals] int normal_at;
  vector[normals] normal_mean, normal_sd;
  matrix[traits, traits] bank_precision;

  // The answers (see answers.py). A cell is a place in the (people, columns) matrix, column by column.
  int<lower=0> tails, intervals, orders, long_orders, twins, shapes;
  array[tails] int tail_cell, tail_threshold;
  vector[tails] tail_sign;
  array[intervals] int interval_cell, near_threshold, far_threshold;
  vector[intervals] interval_sign;
  array[orders] int cell_1, cell_2, threshold_1, threshold_2, shape, dice;
  vector[orders] sign_1, sign_2;
  array[long_orders] int cell_3, threshold_3;
  vector[long_orders] sign_3;
  // Orders of one shape share their errors' correlations, each due to the slot that two comparisons share.
  array[shapes] int column_1, column_2, column_3, slot_21, slot_31, slot_32;
  vector[shapes] sign_21, sign_31, sign_32;

  // The change of variables.
  vector[length] mode;
  matrix[length, length] root;
  vector[statements] mode_residuals, reliance, bend;
  real mode_log_spread, log_spread_step, flare, dice_step;
  matrix[people, traits] mode_traits, trait_steps;
  matrix[people, columns] pulls;
  matrix[traits, columns] informed_weights;
  matrix[traits, thresholds] sloped_weights;
  vector[thresholds] mode_cuts;
  row_vector[thresholds] cut_level;
  vector[columns] information;
}
transformed data {
  int blocks = slot_block[slots];
  int trait_pairs = (traits * (traits - 1)) %/% 2;
  int first_correlation = length - coefficients - trait_pairs;
  matrix[traits, traits] identity = identity_matrix(traits);
  matrix[columns, traits] first_traits = slot_traits[first];
  matrix[columns, traits] second_traits = slot_traits[second];
  matrix[blocks, slots] block_sums = identity_matrix(blocks)[ : , slot_block];
  matrix[traits - 1, trait_pairs] row_sums = rep_matrix(0, traits - 1, trait_pairs);
  for (t in 1 : traits - 1) {
    row_sums[t, (t * (t - 1)) %/% 2 + 1 : (t * (t + 1)) %/% 2] = rep_row_vector(1, t);
  }
  matrix[trait_pairs, traits - 1] row_copies = row_sums';
  array[long_orders] int long_shape = shape[1 : long_orders];
  array[long_orders] int long_dice = dice[1 : long_orders];
}
parameters {
  vector[length] free_z;
  real spread_z;
  matrix[people, traits] traits_z;
  vector[orders - twins] first_dice;
  vector[long_orders - twins] second_dice;
}
transformed parameters {
  vector[length] free;
  matrix[people, traits] theta;
  real log_spread = mode_log_spread + log_spread_step * spread_z;
  real log_joint = normal_lpdf(log_spread | log_spread_mean, log_spread_sd);
  {
    // Loadings shrink towards their prior mean as the spread falls, each as far as it relies on the prior.
    // Following that keeps the sampler out of the funnel. The bend reaches into a high loading's long tail.
    free = mode + root * free_z;
    vector[statements] expected = guides * free[length - coefficients + 1 : length];
    vector[statements] tightening = rep_vector(expm1(2 * (mode_log_spread - log_spread)), statements);
    vector[statements] stretch = inv(1 + reliance .* tightening);
    vector[statements] straight = sqrt(stretch) .* (free[1 : statements] - expected - mode_residuals);
    vector[statements] growth = exp(bend .* straight);
    vector[statements] residuals = stretch .* mode_residuals + 0.5 * (straight + (growth - 1) ./ bend);
    free[1 : statements] = expected + residuals;
    log_joint += sum(log(sqrt(stretch) .* (1 + growth)))
                 + student_t_lpdf(residuals | loading_degrees, 0, exp(log_spread))
                 + normal_lpdf(free[normal_at] | normal_mean, normal_sd);

    // A row of the correlations' Cholesky factor grows without bound as they near singularity, where equally
    // keyed forms take them. The flare puts its length on a log scale.
    if (traits > 1) {
      vector[trait_pairs] unflared = free[first_correlation + 1 : length - coefficients];
      vector[traits - 1] radii = flare * sqrt(row_sums * square(unflared) + 1e-14);
      vector[traits - 1] row_growth = sinh(radii) ./ radii;
      vector[trait_pairs] entry_growth = row_copies * row_growth;
      free[first_correlation + 1 : length - coefficients] = entry_growth .* unflared;
      log_joint += sum(log(entry_growth)) + sum(log(cosh(radii) ./ row_growth));
    }

    // The correlations, from the transpose of their Cholesky factor. Their determinant is 1 / prod(norms).
    matrix[traits, traits] rows = rep_matrix(0 * log_spread, traits, traits) + identity;
    for (t in 2 : traits) {
      int before = first_correlation + ((t - 1) * (t - 2)) %/% 2;
      rows[1 : t - 1, t : t] = rep_matrix(free[before + 1 : before + t - 1], 1);
    }
    row_vector[traits] norms = rep_row_vector(1, traits) * square(rows);
    matrix[traits, traits] factor = diag_post_multiply(rows, inv_sqrt(norms));
    matrix[traits, traits] correlations = factor' * factor;
    matrix[traits, traits] precision = tcrossprod(inverse(factor));
    log_joint += 0.5 * (wishart_degrees - bank_people + people) * sum(log(norms))
                 - 0.5 * wishart_degrees * sum(log(diagonal(precision)))
                 - 0.5 * bank_people * sum(correlations .* bank_precision)
                 + general_power * log(sum(correlations) / traits);

    // Every comparison is put on the scale of its own error SD.
    vector[statements] sds = exp(has_sd .* free[log_sd_at]);
    vector[statements] loadings = sds .* tanh(free[1 : statements]);
    vector[statements] uniquenesses = square(sds ./ cosh(free[1 : statements]));
    vector[slots] slopes = loadings[slot_statement];
    vector[slots] errors = uniquenesses[slot_statement];
    vector[columns] scales = inv_sqrt(errors[first] + errors[second]);
    matrix[columns, traits] weights = diag_pre_multiply(scales .* slopes[second], second_traits)
                                      - diag_pre_multiply(scales .* slopes[first], first_traits);
    vector[blocks] block_sds = sqrt(block_sums * errors);
    vector[columns] rescaling = scales .* block_sds[slot_block[first]];
    vector[length] parts = exp(is_gap .* free) + (1 - is_gap) .* (free - 1);
    vector[thresholds] cuts = rescaling[threshold_column]
                              .* csr_matrix_times_vector(thresholds, length, term_sign, term_at, term_start,
                                                         parts);
    log_joint += dot_product(is_gap, free);
    if (pair_thresholds > 0) {
      log_joint += normal_lpdf(cuts[pair_threshold_at] | 0, threshold_sd);
    }

    // Each person's traits: one Newton step from the fast fit to the current parameters, plus scaled noise.
    matrix[traits, traits] answers_precision = weights' * diag_pre_multiply(information, weights);
    matrix[traits, traits] root_precision = cholesky_decompose(precision + answers_precision);
    matrix[traits, traits] noise = inverse(root_precision);
    matrix[columns, traits] gains = weights * (noise' * noise);
    matrix[thresholds, traits] cut_gains = diag_pre_multiply(cuts - mode_cuts, gains[threshold_column]);
    theta = pulls * gains + mode_traits * (informed_weights * gains + sloped_weights * cut_gains)
            + rep_matrix(cut_level * cut_gains, people) + (trait_steps .* traits_z) * noise;
    log_joint += -people * sum(log(diagonal(root_precision))) - 0.5 * sum(precision .* (theta' * theta));

    // Differences and thresholds are divided by sqrt(2) once, so that erfc gives twice a normal tail.
    vector[people * columns] differences = to_vector(theta * (sqrt(0.5) * weights'));
    vector[thresholds] bounds = sqrt(0.5) * cuts;
    if (tails > 0) {
      log_joint += sum(log(erfc(tail_sign .* (bounds[tail_threshold] - differences[tail_cell]))));
    }
    if (intervals > 0) {
      vector[intervals] centres = differences[interval_cell];
      log_joint += sum(log(erfc(interval_sign .* (bounds[near_threshold] - centres))
                           - erfc(interval_sign .* (bounds[far_threshold] - centres))));
    }
    if (orders > 0) {
      // The GHK transform. An order is two or three comparisons whose errors are correlated, because they share
      // statements. The dice place each error within the range that its answer allows, and the next comparison
      // is conditioned on it. Integrating over the dice gives the order's joint probability exactly.
      // The r are entries of the errors' Cholesky factor, and the w are the inverses of its diagonal.
      vector[shapes] r21 = sign_21 .* errors[slot_21] .* scales[column_2] .* scales[column_1];
      vector[shapes] w2 = inv_sqrt(1 - square(r21));
      vector[orders - twins] first_normals = dice_step * first_dice;
      vector[orders - twins] first_shares = 0.25 * erfc(sqrt(0.5) * first_normals);
      vector[orders] tail_1 = erfc(sign_1 .* (bounds[threshold_1] - differences[cell_1]));
      vector[orders] error_1 = sqrt(0.5) * inv_Phi(first_shares[dice] .* tail_1);
      vector[orders] tail_2 = erfc(w2[shape] .* (sign_2 .* (bounds[threshold_2] - differences[cell_2])
                                                 + r21[shape] .* error_1));
      vector[orders] chances = tail_1 .* tail_2;
      log_joint += -0.5 * dot_self(first_normals);
      if (long_orders > 0) {
        vector[shapes] r31 = sign_31 .* errors[slot_31] .* scales[column_3] .* scales[column_1];
        vector[shapes] r32 = w2 .* (sign_32 .* errors[slot_32] .* scales[column_3] .* scales[column_2]
                                    - r31 .* r21);
        vector[shapes] w3 = inv_sqrt(1 - square(r31) - square(r32));
        vector[long_orders - twins] second_normals = dice_step * second_dice;
        vector[long_orders - twins] second_shares = 0.25 * erfc(sqrt(0.5) * second_normals);
        vector[long_orders] error_2 = sqrt(0.5) * inv_Phi(second_shares[long_dice] .* tail_2[1 : long_orders]);
        vector[long_orders] tail_3 = erfc(w3[long_shape]
                                          .* (sign_3 .* (bounds[threshold_3] - differences[cell_3])
                                              + r31[long_shape] .* error_1[1 : long_orders]
                                              + r32[long_shape] .* error_2));
        chances[1 : long_orders] = chances[1 : long_orders] .* tail_3;
        log_joint += -0.5 * dot_self(second_normals);
      }
      // An answer such as most and least of four is either of two orders. Such twins come first.
      if (twins > 0) {
        log_joint += sum(log(chances[1 : twins] + chances[twins + 1 : 2 * twins]));
      }
      if (orders > 2 * twins) {
        log_joint += sum(log(chances[2 * twins + 1 : orders]));
      }
    }
  }
}
model {
  target += log_joint;
}
