/* A listing's control-flow graph as a picture. To walk the graph, see strata_listing_block. */
#ifndef STRATA_GRAPH_H
#define STRATA_GRAPH_H

#include <strata/listing.h>

/* Writes one graph in Graphviz's DOT language, as `strata show --graph` does. With the option `hot`
 * it folds the blocks that are not hot, and with `whole` it shortens none. It fails with
 * STRATA_UNSUPPORTED if it is not of code. `options` may be NULL. */
STRATA_API bool strata_listing_render_graph(const strata_listing *listing,
                                            const strata_render_options *options,
                                            strata_writer *write, void *context,
                                            strata_error *error);

#endif
