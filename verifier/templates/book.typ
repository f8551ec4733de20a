#import "parts.typ": *
#show: layout-rules
#rulebook
#context [#metadata(here().page()) <pages>]
