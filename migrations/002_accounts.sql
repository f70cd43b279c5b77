-- People, and what they may do.
SELECT 1;
