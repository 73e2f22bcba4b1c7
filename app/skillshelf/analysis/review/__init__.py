"""Works out what is new, changed, removed or due since the user last looked."""
