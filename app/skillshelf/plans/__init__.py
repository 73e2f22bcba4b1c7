"""Works out changes and their effect. Nothing here writes."""
