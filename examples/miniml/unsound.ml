// If `f` were polymorphic this would have a type, and yet it gets stuck: it adds one to `true`.
let f = callcc (fun k -> (fun x -> x, fun g -> k (g, fun ignored -> 0))) in
let flag = fst f true in
snd f (fun n -> n + 1)
