SELECT monitor, since FROM topics WHERE topic = $1
