-- Whatever has been due since the backup may have been run.
UPDATE monitors SET replica = '', running = 2 WHERE next_due <= $1
