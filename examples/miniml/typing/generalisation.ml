// A variable that the environment mentions is not generalised.
fun y -> let f = fun x -> y in (f 1 + 1, not (f 2))
