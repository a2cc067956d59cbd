-- The ridings that a party does not hold and is most likely to win.
CREATE MACRO targets(whose, top := 30) AS TABLE
SELECT riding, riding_name, province, holder, win_probability, margin, rating
FROM riding_races WHERE party = party_code(whose) AND holder IS DISTINCT FROM party
QUALIFY row_number() OVER (ORDER BY win_probability DESC, margin DESC) <= top
ORDER BY win_probability DESC, margin DESC;

-- The ridings that a party holds and is most likely to lose.
CREATE MACRO exposed_seats(whose, top := 30) AS TABLE
SELECT riding, riding_name, province, win_probability, margin, rating
FROM riding_races WHERE party = party_code(whose) AND holder = party
QUALIFY row_number() OVER (ORDER BY win_probability, margin) <= top
ORDER BY win_probability, margin;

-- The ridings most likely to be the one that takes a party to a majority. The first row is the tipping-point seat.
CREATE MACRO tipping_point(whose, top := 10) AS TABLE
SELECT riding, riding_name, province, probability AS p_tipping, win_probability, margin, rating
FROM tipping_points JOIN riding_races USING (riding, party) WHERE party = party_code(whose)
QUALIFY row_number() OVER (ORDER BY probability DESC, riding) <= top
ORDER BY probability DESC, riding;
