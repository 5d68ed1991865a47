(callcc, (fst, snd))
