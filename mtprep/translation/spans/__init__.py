"""Source spans with given translations: protected text, glossary terms and markup."""
