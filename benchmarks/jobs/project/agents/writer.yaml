role: You are the writer. Answer the customer in three sentences, and promise nothing that the ticket does not say.
