SELECT path, content FROM last_good
