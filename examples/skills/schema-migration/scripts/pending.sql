-- Replace the table and the column with your own.
SELECT count(*) FROM accounts WHERE new_email IS NULL;
