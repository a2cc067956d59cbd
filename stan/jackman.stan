// Jackman's "Pooling the polls", with the daily walk integrated out by a Kalman filter.
//
//   support[0] = start        support[t] ~ normal(support[t - 1], sigma)
//   share[i] ~ normal(support[day[i]] + house[firm[i]], sqrt(variance[i]))
//
// The second election's result is one more reading, by firm 0, which has no house effect.
data {
  int<lower=1> N;
  int<lower=1> F;
  real<lower=0, upper=1> start;
  vector<lower=0>[N] day; // since the first election, in order
  array[N] int<lower=0, upper=F> firm;
  vector[N] share;
  vector<lower=0>[N] variance;
}
transformed data {
  vector[N] gap = day - append_row(0, day[ : N - 1]);
  array[N] int position;
  for (i in 1 : N) {
    position[i] = firm[i] + 1;
  }
}
parameters {
  real<lower=0> sigma;
  vector<multiplier=0.01>[F] house;
}
model {
  sigma ~ exponential(1 / 0.2);
  house ~ normal(0, 0.05);

  vector[N] reading = share - append_row(0, house)[position];
  real step_variance = square(sigma);
  real support = start;
  real uncertainty = 0;
  vector[N] surprise;
  vector[N] spread;
  for (i in 1 : N) {
    spread[i] = fma(gap[i], step_variance, uncertainty) + variance[i];
    surprise[i] = reading[i] - support;
    real discount = variance[i] / spread[i];
    support = reading[i] - discount * surprise[i];
    uncertainty = fma(-variance[i], discount, variance[i]);
  }
  target += -0.5 * (sum(log(spread)) + dot_product(surprise, surprise ./ spread));
}
