"""The names of methods that Ruby and its common libraries define."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


OF_OBJECTS = _words("""
    class clone define_singleton_method dup enum_for eql? equal? extend freeze frozen? hash inspect
    instance_eval instance_exec instance_of? instance_variable_defined? instance_variable_get
    instance_variable_set instance_variables is_a? itself kind_of? method methods nil? object_id
    public_send respond_to? send __send__ singleton_class tap then to_enum to_s yield_self
    """)
"""Every receiver has these."""
OF_KERNEL = _words("""
    Array Float Hash Integer Rational String __dir__ __method__ abort alias_method at_exit attr
    attr_accessor attr_reader attr_writer autoload binding block_given? caller catch class_eval
    const_defined? const_get const_set define_method eval exec exit fail fork format gets include
    lambda load loop module_eval module_function open p pp prepend print printf private
    private_class_method private_constant proc protected public puts raise rand remove_method
    require require_relative sleep spawn sprintf system throw trap undef_method warn
    """)
"""These can be called with no receiver, in any method or in any class's body."""
OPERATORS = _words("+ - * / % ** +@ -@ ~ & | ^ << >> == != === =~ !~ < <= > >= <=> [] []=")
COMMON = _words("""
    add add_argument ancestors basename between? body bytes bytesize call casecmp center chars
    chdir children close code const_defined? const_get const_set connect count create cycle day
    debug default delete_at delete_if destroy dig dirname drop_while dump each_char each_cons
    each_entry each_line each_pair each_slice each_with_object encode encoding end_with? error
    execute exist? expand_path extname fatal fetch_values fill filter_map find_all find_by
    find_each find_index flat_map flush force_encoding get glob grep grep_v group_by has_key?
    headers include? index info inject insert instance_method instance_methods key key? length
    lines load lock match match? max_by member? merge! message method_defined? min_by mkdir_p month
    name new now on open pack parse partition path pos post print public_methods put puts read
    readlines reduce replace reset rewind round run save scan size slice sort_by! start start_with?
    status step stop strftime sum synchronize take_while times to_a to_f to_h to_hash to_i to_json
    to_proc to_set to_str to_sym to_time to_yaml transform_keys transform_values unpack update
    valid? value value? values_at warn where with_index write year zero? zip
    """)
