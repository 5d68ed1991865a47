# Leaves what a reader sees of a page of Markdown, behind a margin.
/^- \[S[0-9]/d
/^<details>/,/^<\/details>/d
/^\(<\/\?pre>\)\?$/d
s/<[^>]*>//g
s/&lt;/</g
s/&gt;/>/g
s/&quot;/"/g
s/&amp;/\&/g
s/^/| /
