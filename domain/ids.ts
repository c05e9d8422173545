/** People may leave out the `h-` of `h-k3x9q`. */
export const withPrefix = (prefix: string, id: string) => (/^[a-z\d]{5}$/.test(id) ? `${prefix}-${id}` : id);
