/* The page's text before and after its data, each terminated. embed.py makes them. */
#ifndef PCLK_CLI_HTML_PAGE_H
#define PCLK_CLI_HTML_PAGE_H

extern const unsigned char html_page_head[], html_page_tail[];

#endif
