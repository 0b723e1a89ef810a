# What users wrote and stored with earlier releases. CI builds each release's examples against the installed
# library, builds the library with its tuning file, and gives its results file to trispike-report.
