"""Options in the analyst's words."""

SKEWS = {
    "auto": "Automatic",
    "none": "None",
    "log": "Log",
    "percentile": "Percentile rank",
    "quantile": "Quantile normal scores",
    "tukey": "Tukey normal scores",
}
SCALES = {"standard": "Standard", "minmax": "Min-max", "robust": "Robust", "none": "None"}
REDUCTIONS = {"none": "None", "pca": "PCA", "varimax": "Varimax factors", "sparse": "Sparse PCA"}
METHODS = {"kmeans": "K-means", "kmedoids": "K-medoids", "ward": "Ward", "dbscan": "DBSCAN", "rfm": "RFM grid"}
PLACEMENTS = {
    "kmeans": "A customer joins the segment with the nearest centre.",
    "kmedoids": "A customer joins the segment with the nearest representative customer.",
    "ward": "A customer joins the nearest of the dendrogram's 100 lower branches, and so that branch's segment.",
    "dbscan": "A customer joins the segment of the nearest core customer within the radius, or none.",
    "rfm": "A customer is scored from 1 to 5 at fixed cut points, and the scores pick a cell of the grid.",
}
STATES = {"counts": "Counts", "refunded": "Fully refunded", "credit": "Is itself a refund", "void": "Does not count"}
ROLES = {
    "orders": {
        "customer": "Customer",
        "date": "Order date",
        "amount": "Amount",
        "order": "Order number",
        "quantity": "Quantity",
        "price": "Unit price",
        "status": "Status",
        "refund": "Refunded amount",
        "currency": "Currency",
        "email": "Email",
    },
    "customers": {
        "customer": "Customer",
        "recency": "Days since last order",
        "date": "Last order date",
        "frequency": "Orders",
        "amount": "Total spend",
        "currency": "Currency",
        "email": "Email",
    },
}
