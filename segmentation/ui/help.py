"""Every tooltip, by the option or column that it explains."""

HELP = {
    "purpose": (
        "Dividing customers evens out skew, so that groups come out usable in size. Finding unusual accounts "
        "leaves the extremes as they are, so that they form tiny groups of their own."
    ),
    "features": (
        "The columns that decide who is similar to whom. IDs are never features. Categories and yes/no "
        "columns are used only if you add them."
    ),
    "skew": (
        "A few huge customers can squeeze everyone else into one group. **Log** shrinks large values. "
        "**Percentile rank**, **quantile** and **Tukey** scores replace a value by its place in the queue. "
        "**Automatic** uses Tukey scores where a feature is strongly skewed."
    ),
    "scale": (
        "Puts days, orders and money on one footing. **Standard** uses the standard deviation, "
        "**min-max** the range, **robust** the middle half."
    ),
    "missing": "The median is the middle value. Customers who are set aside stay in the export, with segment 0.",
    "focus": (
        "Recency counts triple, and recent and repeat buyers weigh more. More segments then go to telling likely "
        "buyers apart, and fewer to those long gone."
    ),
    "cap": "Values beyond this share at either end count as if they stood at the limit. No one is removed.",
    "reduce": (
        "Replaces many correlated features by a few components. **PCA** keeps the most variation, **varimax "
        "factors** and **sparse PCA** are easier to name. Profiles and rules stay in your columns."
    ),
    "component_skew": "Components made of skewed features can be skewed themselves.",
    "vip": "The top spenders become segment 1, and the rest are divided without them.",
    "method": (
        "**K-means** finds compact groups. **K-medoids** centres them on real customers. **Ward** merges "
        "customers step by step. **DBSCAN** follows dense regions and leaves out stragglers. The **RFM grid** "
        "uses fixed scores from 1 to 5."
    ),
    "eps": "How close two customers must be to count as neighbours, in scaled units.",
    "min_samples": "How many neighbours make a spot dense.",
    "init": "k-means++ spreads the starting centres out, which usually ends better.",
    "restarts": "K-means is run from this many starts, and the best is kept.",
    "tolerance": "A start stops once a round improves it by less than this share.",
    "max_iter": "A start stops after this many rounds at the latest.",
    "seed": "The same seed gives the same result.",
    "leaves": (
        "More rules follow the segments more closely; fewer are easier to tell. Rules with the same outcome are joined."
    ),
    "use_rules": "Customers are then placed by the rules alone, so anyone can reproduce the segments with a filter.",
    "refit": "Finds the segments again with the saved choices. Names and colours carry over where they still fit.",
    "as_of": "Days since the last order are counted from this day. Later rows are left out.",
    "since": "Earlier rows are left out.",
    "amount_per": "Some exports repeat the order's total on each of its lines. It is then counted once.",
    "control": "A random share of each list goes to a file of its own. Leave them out of the campaign, and compare.",
    "backtest_days": "The segments are made again from what was known this many days before the end.",
    "Separation": "Silhouette: from −1 to 1, how much closer customers are to their own segment than to the next.",
    "Stability": (
        "How alike the segments are when the data is resampled (adjusted Rand index). Above 0.7 is reproducible."
    ),
    "Smallest segment": "Under 3% is usually too small for a campaign.",
    "Rule fit": "Tree purity: the share of customers whom a few simple rules place correctly.",
    "Spread": "Inertia: the sum of squared distances to the centres. It always falls as K grows.",
    "Calinski-Harabasz": "Spread between segments against spread within them. Higher is better.",
    "Davies-Bouldin": "How much each segment overlaps its nearest neighbour. Lower is better.",
    "index": "The segment's mean against everyone's, which is 100.",
}
