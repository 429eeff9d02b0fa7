SELECT name, running FROM monitors WHERE running = 1 OR state = 'healing'
