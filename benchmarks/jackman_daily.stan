// Jackman's model as he wrote it, with a parameter for every day. It takes the data of stan/jackman.stan.
data {
  int<lower=1> N;
  int<lower=1> F;
  real start;
  array[N] int day;
  array[N] int firm;
  vector[N] share;
  vector[N] variance;
}
transformed data {
  array[N] int day_position, firm_position;
  for (i in 1 : N) {
    day_position[i] = day[i] + 1;
    firm_position[i] = firm[i] + 1;
  }
}
parameters {
  real<lower=0> sigma;
  vector[F] house;
  vector[max(day)] step;
}
model {
  vector[max(day) + 1] support = cumulative_sum(append_row(start, sigma * step));
  sigma ~ exponential(1 / 0.2);
  house ~ normal(0, 0.05);
  step ~ std_normal();
  share ~ normal(support[day_position] + append_row(0, house)[firm_position], sqrt(variance));
}
