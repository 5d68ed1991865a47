let rec map f = fun l -> match l with [] -> [] | x :: r -> f x :: map f r in map
