-- The seats that a list of parties win together, in each draw.
CREATE MACRO coalition_draws(partners) AS TABLE
SELECT draw, sum(seats)::INTEGER AS seats
FROM seat_draws
WHERE party IN (SELECT party_code(listed.partner) FROM (SELECT unnest(partners) AS partner) AS listed)
GROUP BY draw;

-- The odds that a list of parties reach a majority together, given that another party wins fewer than `below` seats
-- and at least `at_least`. `draws` counts the draws that meet the condition: with few, the answer is rough, and with
-- none it is null.
CREATE MACRO coalition_odds_given(partners, other, below := 1000, at_least := 0) AS TABLE
SELECT
    avg((together.seats >= (SELECT majority FROM forecast))::INTEGER) AS p_majority,
    quantile_disc(together.seats, 0.1) AS seats_p10,
    quantile_disc(together.seats, 0.5) AS seats_p50,
    quantile_disc(together.seats, 0.9) AS seats_p90,
    count(*) AS draws
FROM coalition_draws(partners) AS together JOIN coalition_draws([other]) AS given USING (draw)
WHERE given.seats < below AND given.seats >= at_least;

-- The odds that a list of parties reach a majority together, and the range of their seats.
CREATE MACRO coalition_odds(partners) AS TABLE
SELECT * FROM coalition_odds_given(partners, partners[1]);
