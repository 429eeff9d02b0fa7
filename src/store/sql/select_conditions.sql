SELECT name, data FROM conditions ORDER BY name
