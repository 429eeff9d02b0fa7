UPDATE monitors SET requests = 2, requested_by = '00000000000000aa';
