INSERT INTO ballast (filler) VALUES (zeroblob($1))
