-- The data of the apps that browse a SQLite database.
CREATE TABLE products (id INTEGER PRIMARY KEY, name TEXT NOT NULL, department TEXT, price INTEGER);
INSERT INTO products (name, department, price) VALUES
  ('Trail Mug', 'Kitchen', 12), ('Camp Stove', 'Kitchen', 65), ('Dome Tent', 'Shelter', 240),
  ('Tarp', 'Shelter', 30), ('Head Torch', 'Light', 25), ('Kettle', 'Kitchen', 18);
CREATE TABLE orders (id INTEGER PRIMARY KEY, product_id INTEGER REFERENCES products (id), units INTEGER, status TEXT);
INSERT INTO orders (product_id, units, status) VALUES (1, 4, 'shipped'), (3, 1, 'open'), (2, 2, 'shipped'), (5, 3, 'open');
