// Finds a right triangle whose sides add up to 40, by resuming continuations that have returned once already.
// `pick` gives the least number of a range, with a way to come back for the next. It calls `fail` when none is left.
let rec pick low = fun high -> fun fail ->
  if high < low then fail 0
  else callcc (fun give ->
    let ignored = callcc (fun retry -> give (low, retry)) in
    pick (low + 1) high fail) in
callcc (fun finish ->
  let a = pick 1 40 (fun ignored -> finish []) in
  let b = pick (fst a) 40 (snd a) in
  let c = 40 - fst a - fst b in
  if fst a * fst a + fst b * fst b == c * c then fst a :: fst b :: c :: [] else snd b 0)
