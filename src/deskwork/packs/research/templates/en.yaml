write_in: Write in English.
nothing_found: No source answers this question.
incomplete: Some sources could not be opened, so this may be incomplete.
unconfirmed: "Not confirmed by the sources cited:"
missing: Missing data
not_opened: "Could not be opened:"
unanswered: "No source answers:"
sources: Sources
