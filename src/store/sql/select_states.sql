SELECT name, state FROM monitors
