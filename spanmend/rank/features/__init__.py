"""What can be said of a place in numbers.

`evidence` holds the tagger's views, and the `concordance`: how the same words are labelled elsewhere. `sites` are the
places to judge, and `alternatives` what might belong there instead; `bounds` says where those might begin and end.

A feature is a function that yields named `columns`, listed at the end of its module: `of_spans` for any typed stretch,
`of_sites` for a site among its neighbours, and `of_fixes` for an alternative beside its site. Where each token has a
tag, `of_tags` stands in for all three. `shared_keys` say which sites or fixes are alike, so that a verdict on one
carries over. `dissent` is what outside opinions say of each site.
"""
