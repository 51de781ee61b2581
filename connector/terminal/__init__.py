"""All printing: `console` for remarks and progress, `tables` for results, `summaries` for where a review stands."""
