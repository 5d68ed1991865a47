// A product that leaves at the first zero, and so skips the multiplications that were waiting.
let product = fun items -> callcc (fun leave ->
  let rec go rest =
    match rest with [] -> 1 | x :: more -> if x == 0 then leave 0 else x * go more in
  go items) in
(product (2 :: 3 :: 7 :: []), product (2 :: 0 :: 7 :: []))
