INSERT INTO sign_outs (id, lapses_at) VALUES ('5f0c1e2d', 4102444800000);
